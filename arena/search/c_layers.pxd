# What layers.py is to the interpreter, for the compiler.

cdef extern from *:
    """
    /* Where the loader can choose between versions of a function, each processor gets its widest vectors. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
    #define WIDEST __attribute__((unused, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
    #else
    #define WIDEST __attribute__((unused))
    #endif

    WIDEST static void add_rows(short *units, const short *start, const signed char *rows, const int *active, int size) {
        short sums[128];
        for (int unit = 0; unit < 128; unit++) sums[unit] = start[unit];
        for (int index = 0; index < size; index++) {
            const signed char *row = rows + 128 * active[index];
            __asm__("");  /* keeps GCC from merging two rows into one loop, which it then fails to vectorise */
            for (int unit = 0; unit < 128; unit++) sums[unit] += row[unit];
        }
        for (int unit = 0; unit < 128; unit++) units[unit] = sums[unit];
    }

    WIDEST static double output(const short *units, const short *dense) {
        short positive[128];
        int sums[33];
        for (int unit = 0; unit < 128; unit++) positive[unit] = units[unit] > 0 ? units[unit] : 0;
        for (int row = 0; row < 33; row++) {
            int sum = 0;
            for (int unit = 0; unit < 128; unit++) sum += positive[unit] * dense[128 * row + unit];
            sums[row] = sum;
        }
        long long total = sums[32];
        for (int row = 0; row < 32; row++) total += (long long)(sums[row] > 0 ? sums[row] >> 9 : 0) * dense[128 * 33 + row];
        return total / 65536.0;
    }
    """
    void add_rows(short *units, const short *start, const signed char *rows, const int *active, int size) noexcept
    double output(const short *units, const short *dense) noexcept

cdef inline const signed char *signed_bytes(bytes data):
    return <const signed char *><const char *>data
