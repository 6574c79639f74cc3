# What the tools' sources need, in heddle's own build and in the kit's.

# Most of the compile time goes on headers and on instantiating each backend: do it once a target.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(thread_sanitizer_flags -fsanitize=thread -fno-omit-frame-pointer)
# Left to recover, UBSan prints its report and exits 0.
set(address_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all
                            -fno-omit-frame-pointer)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It warns of the fences in moodycamel and Asio, though they are system headers.
  list(APPEND thread_sanitizer_flags -Wno-tsan)
endif()
