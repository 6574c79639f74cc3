#include <future>

#include <oneapi/tbb/task_arena.h>

int main() {
  tbb::task_arena pool;
  std::packaged_task<int()> job([] { return 0; });
  std::future<int> result = job.get_future();
  pool.enqueue([&job] { job(); });
  return result.get();
}
