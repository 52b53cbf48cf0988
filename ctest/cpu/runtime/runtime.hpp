// What the files of the stand-in CUDA runtime share. It is as strict as the real one is allowed to be: work
// waits in its stream until the host waits for it, and a resource of one GPU is refused on another.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "machine.hpp"

namespace stand_in {

// Runs the body of a CUDA function, alone among the host's threads, unless it is this call's turn to fail.
cudaError_t call(const char* name, const std::function<void()>& body);

// For a function that frees something: that happens even if the call is reported as failed, since its
// caller can do no more.
cudaError_t release(const char* name, const std::function<void()>& body);

// Ends the running call with `status` unless the condition holds.
void require(bool condition, cudaError_t status);

// A program that ends with a count above zero has leaked, and is stopped with a message.
void count_resources(int change);

const ModelledGpu& gpu(int device);

// The calling thread's GPU. Like every call that needs a context, it fails if that GPU is prohibited.
int current_device();

bool peer_access_enabled(int device, int peer);

// Whether a kernel on the current GPU may follow the pointer.
bool reachable(const void* pointer);

// A null stream is the default one of the current GPU.
void enqueue(cudaStream_t stream, std::function<void()> operation);
void finish(cudaStream_t stream);
void finish_all_streams(int device);

}  // namespace stand_in
