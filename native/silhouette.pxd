from libc.stdint cimport uint8_t, uint32_t

from edgegait._native.shapes cimport GEI_PIXELS, Run


cdef struct EnergySum:
    uint32_t[GEI_PIXELS] total
    int count


cdef void align(const Run* runs, int count, uint8_t* aligned) noexcept nogil
cdef void accumulate(EnergySum* energy, const uint8_t* aligned) noexcept nogil
cdef void average(
    const EnergySum* energy, const EnergySum* without, float threshold, float* out
) noexcept nogil
