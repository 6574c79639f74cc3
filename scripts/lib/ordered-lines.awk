# Prints FILE:LINE for each line that calls an atomic operation which is not relaxed.
{
  place = FILENAME ":" FNR
  call = "(\\.|->)(load|store|exchange|fetch_[a-z]+|compare_exchange_[a-z]+)\\(|atomic_thread_fence\\("
  sub(/\/\/.*/, "")
  sub(/\] = [a-z_.]+load\(\)/, "")  # state_word's own function, which gives two values
  if ($0 !~ call) next
  while (/[,(]$/ && (getline rest) > 0) $0 = $0 rest
  if (/memory_order_(acq|release|seq_cst)/ || gsub(call, "") > gsub(/memory_order_relaxed/, "")) print place
}
