#include "verify.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <thread>

#include "common/text.hpp"
#include "element_types.hpp"
#include "inputs.hpp"

namespace matmul {
namespace {

// expected_in_row(row) gives a function from a column to the expected value.
template <typename T, typename ExpectedInRow, typename Tolerance>
Comparison compare(Matrix<const T> c, const ExpectedInRow& expected_in_row, const Tolerance& allowed) {
    std::uint64_t wrong = 0;
    std::string first_wrong;
    double squared_errors = 0;
    double squared_values = 0;
    for (int row = 0; row < c.rows; ++row) {
        const auto expected_at = expected_in_row(row);
        for (int column = 0; column < c.columns; ++column) {
            const double found = static_cast<float>(c.at(row, column));
            const double expected = expected_at(column);
            squared_errors += (found - expected) * (found - expected);
            squared_values += expected * expected;
            // Asked this way round, so that a NaN on either side is wrong.
            const bool right = std::isfinite(found) && std::abs(found - expected) <= allowed(expected);
            if (!right && wrong++ == 0) {
                first_wrong = shakedown::format("C[%d][%d] is %.9g and should be %.9g, give or take %.3g.",
                                                row, column, found, expected, allowed(expected));
            }
        }
    }
    const std::string count =
        std::to_string(wrong) + " of " + std::to_string(element_count(c.rows, c.columns));
    return {wrong == 0 ? "" : count + " elements are wrong. " + first_wrong,
            std::sqrt(squared_errors / squared_values)};
}

template <typename ExpectedInRow, typename Tolerance>
Comparison compare(const void* c, Type type, Shape shape, const ExpectedInRow& expected_in_row,
                   const Tolerance& allowed) {
    return with_element_type(type, [&](auto zero) {
        using T = decltype(zero);
        return compare(Matrix<const T>{static_cast<const T*>(c), shape.m, shape.n}, expected_in_row, allowed);
    });
}

double random_element(Type type, Side side, int row, int column) {
    const float value = input_element(Input::random, side, row, column);
    return with_element_type(type, [&](auto zero) { return static_cast<float>(decltype(zero)(value)); });
}

// Works on one panel of B at a time, which stays in the cache while every row uses it.
void multiply_rows(Type type, Shape shape, int first_row, int end_row, Matrix<double> c) {
    constexpr int panel_rows = 64;
    constexpr int panel_columns = 512;
    std::vector<double> storage(element_count(panel_rows, panel_columns));
    for (int left = 0; left < shape.n; left += panel_columns) {
        for (int top = 0; top < shape.k; top += panel_rows) {
            const Matrix<double> b{storage.data(), std::min(panel_rows, shape.k - top),
                                   std::min(panel_columns, shape.n - left)};
            for (int k = 0; k < b.rows; ++k) {
                for (int j = 0; j < b.columns; ++j)
                    b.at(k, j) = random_element(type, Side::b, top + k, left + j);
            }
            for (int row = first_row; row < end_row; ++row) {
                for (int k = 0; k < b.rows; ++k) {
                    const double a = random_element(type, Side::a, row, top + k);
                    for (int j = 0; j < b.columns; ++j) c.at(row, left + j) += a * b.at(k, j);
                }
            }
        }
    }
}

}  // namespace

// A product of two inputs has a standard deviation of 1/3, so at six deviations a partial sum stays within
// S = 2 sqrt(k). Each of the k additions is off by up to a rounding unit times that sum.
//  - fp32 rounds to nearest, with unit 2^-24. Errors of either sign cancel, and at six deviations their
//    total is 6 sqrt(k) 2^-24 S. That is tight enough to refuse a TF32 product in the place of fp32.
//  - Tensor cores round towards zero, with unit 2^-23, so all k errors may add up: k 2^-23 S. The sum is
//    then rounded once more, to the 8 bits of a bf16 or the 11 of an fp16.
// These grow with k until they would hide a dropped term, which is why there is an exact check too.
double tolerance(Type type, int k, double expected) {
    const double largest_sum = 2 * std::sqrt(k);
    if (type == Type::fp32) return 6 * std::sqrt(k) * 0x1p-24 * largest_sum;
    const double adding = k * 0x1p-23 * largest_sum;
    return adding + (type == Type::bf16 ? 0x1p-8 : 0x1p-11) * (std::abs(expected) + adding);
}

Comparison check_exact_product(const void* c, Type type, Shape shape) {
    const auto expected_in_row = [&](int row) {
        const int walked = exact::walk(row, shape.k) - exact::walk(row, 0);
        return [walked](int column) { return walked * exact::scale(column); };
    };
    return compare(c, type, shape, expected_in_row, [](double) { return 0.0; });
}

Comparison check_random_product(const void* c, Type type, Shape shape, const std::vector<double>& reference) {
    const auto expected_in_row = [&](int row) {
        return [values = &reference[element_count(row, shape.n)]](int column) { return values[column]; };
    };
    // The tolerance is linear in the size of the expected value, so two points give it for every element.
    const double at_zero = tolerance(type, shape.k, 0);
    const double slope = tolerance(type, shape.k, 1) - at_zero;
    return compare(c, type, shape, expected_in_row,
                   [=](double expected) { return at_zero + slope * std::abs(expected); });
}

std::vector<double> host_reference(Type type, Shape shape) {
    std::vector<double> product(element_count(shape.m, shape.n));
    const Matrix<double> c{product.data(), shape.m, shape.n};
    const auto cores = std::max(std::thread::hardware_concurrency(), 1U);
    const auto share =
        static_cast<std::int64_t>(std::max<std::uint64_t>(shakedown::ceil_div(shape.m, cores), 64));
    std::vector<std::future<void>> workers;
    for (std::int64_t first = 0; first < shape.m; first += share) {
        const auto end = static_cast<int>(std::min<std::int64_t>(first + share, shape.m));
        workers.push_back(
            std::async(std::launch::async, multiply_rows, type, shape, static_cast<int>(first), end, c));
    }
    for (auto& worker : workers) worker.get();
    return product;
}

}  // namespace matmul
