# The scores of one person's silhouettes, as one margin.

cimport cython

cdef enum:
    # The leading features are the block DCT down to the chest.
    LOOKS = 72

LOOK_FEATURES = LOOKS
# Between stills of one person, taken seconds apart, the variances of those usually sum to this.
cdef double USUAL_SPREAD = 9
# One silhouette's own error, in variance, over the error that all of a person's silhouettes share.
cdef double NOISE = 1.2


@cython.final
cdef class Pool:
    """One person's scored silhouettes. The more alike they look, the fewer they count as."""

    cdef readonly double weight
    cdef double margins, squared_weights, squared_looks
    cdef double[LOOKS] looks

    def add(self, const float[:] features not None, double margin, double weight=1):
        cdef int i
        if features.shape[0] < LOOKS:
            raise ValueError(f"a silhouette has at least {LOOK_FEATURES} features")
        self.weight += weight
        self.margins += weight * margin
        self.squared_weights += weight * weight
        for i in range(LOOKS):
            self.squared_looks += weight * features[i] * features[i]
            self.looks[i] += weight * features[i]

    cdef double spread(self) noexcept:
        """The summed variance of the looks."""
        cdef double freedom = self.weight - self.squared_weights / self.weight, squares = 0
        cdef int i
        for i in range(LOOKS):
            squares += self.looks[i] * self.looks[i]
        return (self.squared_looks - squares / self.weight) / freedom if freedom > 1e-6 else 0.0

    @property
    def margin(self):
        """The mean margin, shrunk by the error that so few distinct silhouettes leave in it."""
        cdef double likeness = max(1 - self.spread() / USUAL_SPREAD, 0)
        cdef double distinct = self.weight / (1 + max(self.weight - 1, 0) * likeness)
        return self.margins / self.weight * distinct * (1 + NOISE) / (distinct + NOISE)
