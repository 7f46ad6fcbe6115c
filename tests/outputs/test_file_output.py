import threading

from peers import scripted_camera

from edgegait.outputs.file_output import FileOutput


def test_a_camera_does_not_wait_for_a_stalled_disk(tmp_path, caplog):
    disk, written = threading.Event(), []

    class Stalling(FileOutput):
        max_waiting = 4

        def begin(self, partial, stack):
            pass

        def prepare(self, camera, frame, number):
            return lambda: disk.wait(30) and written.append(number)

    output, camera = Stalling(tmp_path / "a.txt"), scripted_camera()
    output.open([camera])
    for _ in range(10):
        output.on_frame(camera, None)
    disk.set()
    output.close()
    assert written == [1, 2, 3, 4]
    assert "lacks 6 frames" in caplog.text
