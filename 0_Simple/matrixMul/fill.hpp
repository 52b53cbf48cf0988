// Writing the inputs into GPU memory.
#pragma once

#include "inputs.hpp"
#include "matrix.hpp"

namespace matmul {

void fill_inputs(Input input, Type type, Shape shape, void* a, void* b);

// A part of the random input, from first_row and first_column on, rounded to `type` and widened again.
void fill_panel(Side side, Type type, int first_row, int first_column, Matrix<double> panel);

}  // namespace matmul
