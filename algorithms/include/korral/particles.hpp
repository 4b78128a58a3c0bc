// All of korral::particles.
#pragma once

#include <korral/core/transfer.hpp>
#include <korral/particles/advance.hpp>
#include <korral/particles/diagnostics.hpp>
#include <korral/particles/force_solver.hpp>
#include <korral/particles/forces.hpp>
#include <korral/particles/generators.hpp>
#include <korral/particles/lennard_jones.hpp>
#include <korral/particles/tree_sum.hpp>
