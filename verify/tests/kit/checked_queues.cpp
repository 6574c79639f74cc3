// Enters the user's bare queues in heddle-check-queue.
#ifdef HEDDLE_USER_QUEUES
#include <heddle_user_queues.hpp>

#include "verify/tests/kit/bare_guest.hpp"
#include "verify/tools/guests.hpp"

namespace heddle::verify {

const bool queues_checked =
    for_each_user_queue([]<class Queue>(std::string_view name, const queue_claims& claims) {
      guests<bare_guest>.push_back(bare_guest_of<Queue>(name, claims));
    });

}  // namespace heddle::verify
#endif
