"""Lists of failures. Every count on a chart or in a table opens one."""
