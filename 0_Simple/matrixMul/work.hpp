// Split-K and stream-K: dealing a product out when one tile for each block would leave multiprocessors idle.
//
// The first tiles are whole: each is one block's job. The steps along k of all the others are laid end to
// end, and each further job takes an equal share of that line. Here 7 tiles go to 4 multiprocessors:
//
//     tile   0 1 2 3   4 4 4 4 5 5 5 5 6 6 6 6
//     job    0 1 2 3   4 4 4 5 5 5 6 6 6 7 7 7
//
// A job leaves its sums for a shared tile in a slot of the workspace, and a second kernel adds them up.
#pragma once

#include <climits>

#include "schedule.hpp"

namespace matmul {

struct Tile {
    int rows;
    int columns;
    int depth;  // of k, in each step
};

// The matrix from `corner` on. Beyond the edge, that holds nothing.
template <typename T>
HOST_DEVICE Matrix<T> from(Matrix<T> matrix, Position corner) {
    return {&matrix.at(corner.row, corner.column), matrix.rows - corner.row, matrix.columns - corner.column,
            matrix.pitch};
}

// At most `rows` by `columns` of that.
template <typename T>
HOST_DEVICE Matrix<T> window(Matrix<T> matrix, Position corner, int rows, int columns) {
    const Matrix<T> rest = from(matrix, corner);
    return {rest.data, rows < rest.rows ? rows : rest.rows, columns < rest.columns ? columns : rest.columns,
            rest.pitch};
}

// A stretch of k, for one tile of C.
struct Part {
    Position corner;
    int first_k;
    int length;
    int slot;  // negative if the part is the whole tile

    [[nodiscard]] HOST_DEVICE bool is_whole() const { return slot < 0; }

    template <typename T>
    [[nodiscard]] HOST_DEVICE Matrix<T> of_a(Matrix<T> a) const {
        return {&a.at(0, first_k), a.rows, length, a.pitch};
    }
    template <typename T>
    [[nodiscard]] HOST_DEVICE Matrix<T> of_b(Matrix<T> b) const {
        return {&b.at(first_k, 0), length, b.columns, b.pitch};
    }
};

struct Work {
    Shape shape;
    Tile tile;
    Schedule schedule{shape, tile.rows, tile.columns};
    unsigned steps = static_cast<unsigned>(shakedown::ceil_div(shape.k, tile.depth));  // of each tile
    unsigned whole_tiles = schedule.tiles();
    unsigned share = steps;  // never more than that, so a job has at most two parts
    unsigned sharing_jobs = 0;
    unsigned slices = 0;  // of each shared tile, if all are cut alike

    [[nodiscard]] HOST_DEVICE unsigned jobs() const { return whole_tiles + sharing_jobs; }
    [[nodiscard]] HOST_DEVICE unsigned shared_tiles() const { return schedule.tiles() - whole_tiles; }
    [[nodiscard]] HOST_DEVICE bool is_short(unsigned cuts = 1) const {
        return share * tile.depth <= 512 * cuts;
    }
    [[nodiscard]] bool is_stream_k() const { return sharing_jobs > 0 && slices == 0; }

    // One of `count` even slices of a whole tile, which has at least as many steps.
    [[nodiscard]] HOST_DEVICE Part slice_of(const Part& whole, unsigned slice, unsigned count) const {
        const int first_k = static_cast<int>(slice * steps / count) * tile.depth;
        const int end_k = static_cast<int>((slice + 1) * steps / count) * tile.depth;
        return {whole.corner, first_k, (end_k < shape.k ? end_k : shape.k) - first_k, whole.slot};
    }

    // Shared tiles and sharing jobs are counted from zero here. From one part on the line to the next, the
    // job or the tile goes up, so their sum gives each part a slot of its own.
    [[nodiscard]] HOST_DEVICE unsigned first_slot(unsigned shared) const {
        return shared * steps / share + shared;
    }
    [[nodiscard]] HOST_DEVICE unsigned last_slot(unsigned shared) const {
        return ((shared + 1) * steps - 1) / share + shared;
    }
    [[nodiscard]] std::uint64_t slot_bytes() const {
        return shakedown::round_up(
            (sharing_jobs + shared_tiles()) * element_count(tile.rows, tile.columns) * sizeof(float), 256);
    }

    // The elements of C in the tile at `corner`.
    template <typename T>
    [[nodiscard]] HOST_DEVICE Matrix<T> tile_of(Matrix<T> c, Position corner) const {
        return window(c, corner, tile.rows, tile.columns);
    }

    // The same elements, in a slot.
    template <typename T>
    [[nodiscard]] HOST_DEVICE Matrix<T> tile_in(T* slots, unsigned slot, Position corner) const {
        Matrix<T> sums = tile_of(Matrix<T>{slots, shape.m - corner.row, shape.n - corner.column}, {0, 0});
        sums.data += static_cast<std::size_t>(slot) * tile.rows * tile.columns;
        sums.pitch = tile.columns;
        return sums;
    }
};

// The parts of one job: for (Parts parts(work, job); parts.remain();) { const Part part = parts.next(); }
class Parts {
public:
    HOST_DEVICE Parts(const Work& work, unsigned job)
        : work_(work), tile_(job), steps_left_(work.steps), job_(static_cast<int>(job - work.whole_tiles)) {
        if (job < work.whole_tiles) return;
        // All first slices come first, so that the jobs of a wave read the same stretch of A and B.
        if (work.slices > 0) job_ = job_ % work.shared_tiles() * work.slices + job_ / work.shared_tiles();
        tile_ = work.whole_tiles + job_ * work.share / work.steps;
        first_step_ = job_ * work.share % work.steps;
        steps_left_ = work.share;
    }

    [[nodiscard]] HOST_DEVICE bool remain() const {
        return steps_left_ > 0 && tile_ < work_.schedule.tiles();
    }

    HOST_DEVICE Part next() {
        const unsigned to_end = work_.steps - first_step_;
        const unsigned steps = steps_left_ < to_end ? steps_left_ : to_end;
        const int first_k = static_cast<int>(first_step_) * work_.tile.depth;
        const Part part = {
            work_.schedule.corner(tile_), first_k,
            steps == to_end ? work_.shape.k - first_k : static_cast<int>(steps) * work_.tile.depth,
            job_ < 0 ? -1 : job_ + static_cast<int>(tile_ - work_.whole_tiles)};
        steps_left_ -= steps;
        first_step_ = 0;
        ++tile_;
        return part;
    }

private:
    const Work& work_;
    unsigned tile_;
    unsigned first_step_ = 0;
    unsigned steps_left_;
    int job_;  // among the sharing jobs, so negative for a whole tile
};

// `work` with its last tiles shared out, or as it is if a share would be a whole tile.
inline Work with_shares(Work work, unsigned shared_tiles, std::uint64_t steps, std::uint64_t share) {
    // Kernels count along the line in 32 bits.
    if (share >= steps || (shared_tiles + 1) * steps > INT_MAX) return work;
    work.whole_tiles -= shared_tiles;
    work.steps = static_cast<unsigned>(steps);
    work.share = static_cast<unsigned>(share);
    work.slices = steps % share == 0 ? work.steps / work.share : 0;
    work.sharing_jobs = static_cast<unsigned>(shakedown::ceil_div(shared_tiles * steps, share));
    return work;
}

// Split-K of the tiles that are left over when `workers` blocks have taken whole ones in waves. All are cut
// at the same values of k, so that blocks side by side still read the same parts of A and B together.
inline Work split_k(Work work, unsigned workers) {
    const unsigned left_over = work.whole_tiles % workers;
    if (left_over == 0) return work;
    const std::uint64_t share = shakedown::ceil_div(work.steps, workers / left_over);
    // With a tile's steps rounded up to whole shares, no job runs on into the next tile.
    return with_shares(work, left_over, shakedown::round_up(work.steps, share), share);
}

}  // namespace matmul
