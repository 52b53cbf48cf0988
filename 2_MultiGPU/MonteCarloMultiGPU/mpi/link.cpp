// The only file that uses MPI. It becomes a module of its own, loaded only under a launcher, so the
// program starts where MPI is not installed. By default MPI ends the job on any error, so none is checked.
#include "link.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>

namespace monte_carlo {
namespace {

constexpr int tag = 0;
constexpr std::uint64_t piece_bytes = 1 << 30;  // MPI counts in int

int piece_length(std::uint64_t bytes_left) {
    return static_cast<int>(std::min(bytes_left, piece_bytes));
}

class MpiLink : public Link {
public:
    MpiLink() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
    }
    ~MpiLink() override { MPI_Finalize(); }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }

    void send(int to, const std::string& bytes) noexcept override {
        const std::uint64_t length = bytes.size();
        MPI_Send(&length, 1, MPI_UINT64_T, to, tag, MPI_COMM_WORLD);
        for (std::uint64_t done = 0; done < length; done += piece_bytes)
            MPI_Send(&bytes[done], piece_length(length - done), MPI_BYTE, to, tag, MPI_COMM_WORLD);
    }

    std::string receive(int from) noexcept override {
        std::uint64_t length = 0;
        MPI_Recv(&length, 1, MPI_UINT64_T, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        std::string bytes(length, '\0');
        for (std::uint64_t done = 0; done < length; done += piece_bytes) {
            MPI_Recv(&bytes[done], piece_length(length - done), MPI_BYTE, from, tag, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        }
        return bytes;
    }

private:
    int rank_ = 0;
    int size_ = 0;
};

}  // namespace

Link* monte_carlo_open_link() {
    return new MpiLink;
}

}  // namespace monte_carlo
