# Doxygen's input filter. It marks a header's plain comments as documentation, and blanks what is in
# `detail`, but for a base class of public ones. Each line keeps its number.

/^namespace detail \{$/ { hidden = 1; print; next }
/^\}  \/\/ namespace detail$/ { hidden = 0 }
/^\}  \/\/ namespace heddle$/ { print; hidden = 1; next }  # only specialisations for std follow
/^class limit_handle / { shown = 1 }
hidden && !shown { print ""; next }
/^\};$/ { shown = 0 }

/^ protected:$/ { print " private:"; next }  # no user derives from these classes
/^ *\/\/ (NOLINT|audit:)/ { print ""; next }
FNR == 1 && /^\/\// { sub(/^\/\//, "/// @file\\ilinebr"); print; next }
/^ *\/\// { sub(/\/\//, "///"); print; next }

# After a member or an enumerator, but not after a function's body.
/[,;]  +\/\/ / { sub(/  \/\/ /, "  ///< ") }

# Doxygen takes an attribute before a declaration for its name.
{ gsub(/\[\[gnu::[^]]*\]\]/, ""); print }
