# The call into a compiled model: GEI, block DCT, view, then that view's forests.

from cpython.exc cimport PyErr_SetFromErrno
from libc.math cimport M_PI, asin, cos, fabs, fmax, fmin, isfinite, lround, sin
from posix.dlfcn cimport RTLD_LOCAL, RTLD_NOW, dlclose, dlerror, dlopen, dlsym
from posix.unistd cimport close

from edgegait.errors import InputError, ModelError

cdef extern from "<sys/mman.h>":
    int memfd_create(const char* name, unsigned int flags)
    enum: MFD_CLOEXEC

INTERFACE_VERSION = 1

ctypedef float (*Forest)(const float*) noexcept nogil

# The order of manifest.SHARED_FORESTS.
cdef enum:
    WALKER
    OBLIQUITY
    APPROACH
    LEFTWARD
    FIRST_GENDER

cdef enum:
    MAX_FEATURES = 176 * 64

# The log-odds that a heading adds, and the degrees by which a GEI may differ from it for free.
cdef double SIDE_TRUST = 12
cdef double DEPTH_TRUST = 5
cdef double HEADING_SLACK = 30


cpdef int choose_view(
    double obliquity, double approach, double leftward, double heading
) noexcept nogil:
    """The angle, 0 to 359, that the view forests' scores describe. `heading` may be NaN."""
    cdef double angle = 90 * fmin(fmax(obliquity, 0), 1)
    cdef double suggested
    if isfinite(heading):
        heading *= M_PI / 180
        leftward += SIDE_TRUST * sin(heading)
        approach += DEPTH_TRUST * cos(heading)
        suggested = asin(fabs(sin(heading))) * 180 / M_PI
        angle += fmin(fmax(angle, suggested - HEADING_SLACK), suggested + HEADING_SLACK)
        angle /= 2
    if approach < 0:
        angle = 180 - angle
    return lround(360 - angle if leftward < 0 else angle) % 360


def memory_file():
    """A descriptor. Pythons built for an old C library, as uv's are, lack `os.memfd_create`."""
    cdef int descriptor = memfd_create(b"edgegait-model", MFD_CLOEXEC)
    if descriptor < 0:
        PyErr_SetFromErrno(OSError)
    return descriptor


cdef class Library:
    """An open compiled model. It owns `descriptor`, if one is given."""

    cdef void* handle
    cdef int descriptor
    cdef const Forest* forests
    cdef int forest_count
    cdef int feature_count
    cdef readonly str name
    cdef readonly bytes manifest

    def __cinit__(self, bytes path not None, str name not None, int descriptor=-1):
        self.descriptor = descriptor
        self.name = name
        self.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)
        if self.handle == NULL:
            cause = dlerror().decode(errors="replace").rpartition(": ")[2]
            raise ModelError(f"cannot load {name}: {cause}")
        version = (<const int*>self.symbol(b"edgegait_interface"))[0]
        if version != INTERFACE_VERSION:
            raise ModelError(
                f"{name} has interface version {version}, and this edgegait calls version "
                f"{INTERFACE_VERSION}: upgrade edgegait, or compile the model again"
            )
        self.forests = <const Forest*>self.symbol(b"edgegait_forests")
        self.forest_count = (<const int*>self.symbol(b"edgegait_forest_count"))[0]
        self.feature_count = (<const int*>self.symbol(b"edgegait_feature_count"))[0]
        self.manifest = <const char*>self.symbol(b"edgegait_manifest")

    def __dealloc__(self):
        if self.handle != NULL:
            dlclose(self.handle)
        if self.descriptor > 0:
            close(self.descriptor)

    cdef void* symbol(self, const char* name) except NULL:
        cdef void* address = dlsym(self.handle, name)
        if address == NULL:
            raise ModelError(f"{self.name} is a library, but not an edgegait model")
        return address

    def margins(self, const float[::1] features not None):
        """Every forest's raw score for one row of features."""
        if features.shape[0] != self.feature_count:
            raise InputError(f"expected {self.feature_count} features, not {features.shape[0]}")
        return [self.forests[index](&features[0]) for index in range(self.forest_count)]

    def margin(self, int forest, const float[::1] features not None):
        """One forest's raw score, for a silhouette's features."""
        if not 0 <= forest < self.forest_count or features.shape[0] != SHAPE_FEATURES:
            raise InputError(f"expected a forest's number and {SILHOUETTE_FEATURES} features")
        return self.forests[forest](&features[0])


cdef class Scorer:
    """A library with the tables that its manifest gives. It keeps no state between calls."""

    cdef Library library
    cdef const int[::1] blocks
    cdef int coefficients
    cdef const int[::1] mirror_source
    cdef const float[::1] mirror_sign
    cdef const float[:, :, ::1] weights
    cdef const int[::1] nearest_views

    def __cinit__(
        self,
        Library library not None,
        const int[::1] blocks not None,
        int coefficients,
        const int[::1] mirror_source not None,
        const float[::1] mirror_sign not None,
        const float[:, :, ::1] weights not None,
        const int[::1] nearest_views not None,
        int silhouette_forests,
    ):
        cdef Py_ssize_t count = blocks.shape[0] * coefficients
        if not (
            0 < blocks.shape[0] <= BLOCKS
            and 0 < coefficients <= 64
            and library.feature_count == max(count, SHAPE_FEATURES if silhouette_forests else 0)
            and mirror_source.shape[0] == mirror_sign.shape[0] == count
            and weights.shape[0] == nearest_views.shape[0] == 360
            and weights.shape[1] == 2
            and FIRST_GENDER + weights.shape[2] + silhouette_forests == library.forest_count
        ):
            raise ModelError(f"{library.name} is corrupt: its manifest does not match its code")
        self.library = library
        self.blocks = blocks
        self.coefficients = coefficients
        self.mirror_source = mirror_source
        self.mirror_sign = mirror_sign
        self.weights = weights
        self.nearest_views = nearest_views

    def score(self, const float[:, ::1] energy not None, int view, double heading):
        """The gender margin, the familiarity and the view used. A negative view is estimated."""
        cdef float[2][MAX_FEATURES] features
        cdef float margin = 0, familiarity = 0
        cdef bint in_range
        if energy.shape[0] != 128 or energy.shape[1] != 88 or view >= 360:
            raise InputError("expected a (128, 88) GEI and a view under 360")
        with nogil:
            in_range = self.describe(&energy[0, 0], features[0], features[1])
            if in_range:
                familiarity = self.library.forests[WALKER](features[0])
                if view < 0:
                    view = self.estimate_view(features[0], features[1], heading)
                margin = self.blend(features[0], view, 0) + self.blend(features[1], view, 1)
        if not in_range:
            raise InputError("a GEI's floats must be in 0..1, with no NaN")
        return margin, familiarity, view

    cdef bint describe(self, const float* energy, float* plain, float* mirror) noexcept nogil:
        """Fill in the features of a GEI and of its mirror image; false if it is out of range."""
        cdef int index
        transform(energy, &self.blocks[0], self.blocks.shape[0], self.coefficients, plain)
        for index in range(self.blocks.shape[0]):
            # A block's first coefficient is 8 times its mean.
            if not -1 < plain[index * self.coefficients] < 9:
                return False
        for index in range(self.mirror_source.shape[0]):
            mirror[index] = self.mirror_sign[index] * plain[self.mirror_source[index]]
        return True

    cdef int estimate_view(
        self, const float* plain, const float* mirror, double heading
    ) noexcept nogil:
        cdef const Forest* forests = self.library.forests
        return self.nearest_views[
            choose_view(
                (forests[OBLIQUITY](plain) + forests[OBLIQUITY](mirror)) / 2,
                (forests[APPROACH](plain) + forests[APPROACH](mirror)) / 2,
                (forests[LEFTWARD](plain) - forests[LEFTWARD](mirror)) / 2,
                heading,
            )
        ]

    cdef float blend(self, const float* features, int view, int mirrored) noexcept nogil:
        cdef float weight, total = 0
        cdef int angle
        for angle in range(self.weights.shape[2]):
            weight = self.weights[view, mirrored, angle]
            if weight > 0:
                total += weight * self.library.forests[FIRST_GENDER + angle](features)
        return total
