"""Runs the edgegait command on libcamera's virtual camera, inside .ci/virtual-camera's folder.

picamera2 is the real one but for what that camera lacks: a display, a raw stream and a DMA heap.
"""

import mmap
import os
import sys
from unittest import mock


def adapt_picamera2():
    sys.modules["kms"] = mock.MagicMock()
    import libcamera
    import picamera2
    from picamera2.allocators.allocator import Allocator

    class MemoryAllocator(Allocator):
        def __init__(self):
            self.frame_buffers, self.memory = {}, {}

        def allocate(self, configuration, use_case):
            for stream in configuration:
                count = stream.buffer_count
                self.frame_buffers[stream.stream] = [self.buffer(stream) for _ in range(count)]

        def buffer(self, stream):
            luma = stream.stride * stream.size.height
            file = os.memfd_create("frame")
            os.ftruncate(file, luma * 3 // 2)
            planes = []
            for offset, length in ((0, luma), (luma, luma // 4), (luma * 5 // 4, luma // 4)):
                planes.append(libcamera.FrameBuffer.Plane())
                planes[-1].fd, planes[-1].offset, planes[-1].length = file, offset, length
            buffer = libcamera.FrameBuffer(planes)
            self.memory[buffer] = mmap.mmap(file, 0)
            return buffer

        def buffers(self, stream):
            return self.frame_buffers[stream]

        def sync(self, allocator, buffer, write):
            return Mapped(self.memory[buffer])

    class Mapped:
        def __init__(self, memory):
            self.memory = memory

        def __enter__(self):
            return self.memory

        def __exit__(self, *exception):
            pass

    picamera2.picamera2.DmaAllocator = MemoryAllocator
    picamera2.Picamera2._get_raw_modes = lambda self: [{"format": "NV12", "size": (640, 480)}]


if __name__ == "__main__":
    sys.path.append("/site")
    os.environ["LIBCAMERA_LOG_LEVELS"] = "*:FATAL"
    adapt_picamera2()
    from edgegait.cli.main import main

    main()
