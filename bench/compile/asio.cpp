#include <utility>  // Boost 1.74 needs it first

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>

int main() {
  boost::asio::thread_pool pool;
  return boost::asio::post(pool, boost::asio::use_future([] { return 0; })).get();
}
