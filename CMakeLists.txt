cmake_minimum_required(VERSION 3.25)
project(heddle VERSION 0.1.0 LANGUAGES CXX)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
