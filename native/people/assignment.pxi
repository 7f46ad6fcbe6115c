# The cheapest pairing of rows with columns, by shortest augmenting paths (Jonker and Volgenant).

cdef enum:
    MOST_ROWS = 192
    MOST_COLUMNS = 128


cdef void assign(const float* costs, int rows, int columns, int* chosen) noexcept nogil:
    """Give each row a column or -1. A row alone costs 0, so only negative pairs are ever made."""
    # Past the real columns, each row has one of its own that stands for staying alone.
    cdef double[MOST_ROWS] row_price
    cdef double[MOST_ROWS + MOST_COLUMNS + 1] price, slack
    cdef int[MOST_ROWS + MOST_COLUMNS + 1] owner, previous
    cdef bint[MOST_ROWS + MOST_COLUMNS + 1] reached
    cdef int row, at, column, nearest = 0, start = columns + rows
    cdef double step, cost
    for column in range(start):
        price[column], owner[column] = 0, -1
    for row in range(rows):
        for column in range(start + 1):
            slack[column], reached[column] = INFINITY, False
        at, owner[start], row_price[row], price[start] = start, row, 0, 0
        while owner[at] >= 0:
            reached[at], step = True, INFINITY
            for column in range(start):
                if reached[column]:
                    continue
                cost = min(costs[owner[at] * columns + column], 1) if column < columns else 0
                cost -= row_price[owner[at]] + price[column]
                if cost < slack[column]:
                    slack[column], previous[column] = cost, at
                if slack[column] < step:
                    step, nearest = slack[column], column
            for column in range(start + 1):
                if reached[column]:
                    row_price[owner[column]] += step
                    price[column] -= step
                else:
                    slack[column] -= step
            at = nearest
        while at != start:
            owner[at], at = owner[previous[at]], previous[at]
    for column in range(start):
        if owner[column] >= 0:
            chosen[owner[column]] = column if column < columns else -1


def cheapest_pairs(const float[:, ::1] costs not None):
    """Each row's column, or -1."""
    cdef int[MOST_ROWS] chosen
    if not (0 < costs.shape[0] <= MOST_ROWS and 0 < costs.shape[1] <= MOST_COLUMNS):
        raise ValueError(f"expected at most {<int>MOST_ROWS} rows and {<int>MOST_COLUMNS} columns")
    assign(&costs[0, 0], costs.shape[0], costs.shape[1], chosen)
    return [chosen[row] for row in range(costs.shape[0])]
