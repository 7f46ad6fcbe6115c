# A Kalman filter for one coordinate that moves at a nearly steady speed.

cdef struct Axis:
    float place, speed
    # The covariance of the two.
    float places, mixed, speeds


cdef inline Axis axis_at(float place, float error, float speed_error) noexcept nogil:
    return Axis(place, 0, error * error, 0, speed_error * speed_error)


cdef inline void advance(Axis* axis, float seconds, float wander) noexcept nogil:
    """`wander` is how far the speed strays in a second."""
    cdef float noise = wander * wander * seconds
    axis.place += axis.speed * seconds
    axis.places += seconds * (2 * axis.mixed + seconds * (axis.speeds + noise / 3))
    axis.mixed += seconds * (axis.speeds + noise / 2)
    axis.speeds += noise


cdef inline void correct(Axis* axis, float measured, float error) noexcept nogil:
    cdef float offset = measured - axis.place, spread = axis.places + error * error
    # A box that is far out is more likely wrong than the filter.
    spread += max(offset * offset / 6 - spread, 0)
    axis.place += axis.places / spread * offset
    axis.speed += axis.mixed / spread * offset
    axis.speeds -= axis.mixed * axis.mixed / spread
    axis.mixed -= axis.places * axis.mixed / spread
    axis.places -= axis.places * axis.places / spread


cdef inline float surprise(
    const Axis* axis, float measured, float error, float tail
) noexcept nogil:
    """The negative log-likelihood, over a perfect fit's, of Student's t with `tail` degrees."""
    cdef float offset = measured - axis.place, spread = axis.places + error * error
    return (
        (tail + 1) / 2 * logf(1 + offset * offset / (tail * spread))
        + logf(spread / (error * error)) / 2
    )
