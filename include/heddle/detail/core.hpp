// The functions that the library holds; see linkage.hpp.
#pragma once

#include <heddle/detail/admission.hpp>
#include <heddle/detail/fates.hpp>
#include <heddle/detail/idle_workers.hpp>
#include <heddle/detail/lifecycle.hpp>
#include <heddle/detail/tree_walks.hpp>
#include <heddle/detail/worker_set.hpp>
