# Reads the files to cover, relative to `root`, then a make rule for each translation unit. Prints
# the units that each bring in a file not yet covered, then the files that no unit brings in.

NR == FNR {
  uncovered[root $0] = 1
  next
}

/^[^ ]/ {
  sub(/^[^:]*:/, "")
  unit = ""
}

{
  sub(/\\$/, "")
  gsub(/\\ /, SUBSEP)
  for (i = 1; i <= NF; i++) {
    file = $i
    gsub(SUBSEP, " ", file)
    if (unit == "") unit = file
    if (file in uncovered) {
      delete uncovered[file]
      if (!printed[unit]++) print unit
    }
  }
}

END {
  for (file in uncovered) print file
}
