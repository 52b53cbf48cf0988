// From a Type, known at run time, to the C++ type of an element.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "matrix.hpp"

namespace matmul {

// These call `work` with a zero of the element type, for it to take decltype of.
template <typename Work>
auto with_16_bit_type(Type type, const Work& work) {
    return type == Type::bf16 ? work(__nv_bfloat16{}) : work(__half{});
}

template <typename Work>
auto with_element_type(Type type, const Work& work) {
    return type == Type::fp32 ? work(float{}) : with_16_bit_type(type, work);
}

}  // namespace matmul
