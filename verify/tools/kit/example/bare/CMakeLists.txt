cmake_minimum_required(VERSION 3.25)
project(bare_example CXX)
enable_testing()

find_package(heddle REQUIRED)

heddle_check_queue(NAME vyukov TYPE example::ring HEADER ring.hpp ORDER fifo PROGRESS blocking)

# By default a queue must be linearizable and lock-free. The tests boast.* show that this is neither.
heddle_check_queue(NAME boast TYPE example::ring HEADER ring.hpp)
