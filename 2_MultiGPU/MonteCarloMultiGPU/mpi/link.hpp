// Messages between the processes of an MPI job. This is all that the program knows of MPI.
#pragma once

#include <string>

namespace monte_carlo {

class Link {
public:
    virtual ~Link() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int size() const = 0;
    // These cannot fail and return: half a message would leave the other side waiting for ever. The
    // process ends instead, and the launcher then ends the job.
    virtual void send(int to, const std::string& bytes) noexcept = 0;
    virtual std::string receive(int from) noexcept = 0;
};

// Starts MPI, which ends when the link is deleted. It is the one entry of the module built from link.cpp.
extern "C" Link* monte_carlo_open_link();

}  // namespace monte_carlo
