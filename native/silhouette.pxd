from edgegait._native.shapes cimport EnergySum

cdef void average(
    const EnergySum* energy, const EnergySum* without, float threshold, float* out
) noexcept nogil
