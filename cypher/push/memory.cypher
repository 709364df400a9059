// The limits on a transaction's memory, in bytes. They read as "1.40GiB", and "0B" is none.
SHOW SETTINGS YIELD name, value
WHERE name =~ 'db(ms)?[.]memory[.]transaction[.](total[.])?max'
RETURN coalesce(
  toFloat(rtrim(value, 'KMGTiB')) * 1024 ^ {KiB: 1, MiB: 2, GiB: 3, TiB: 4}[right(value, 3)], 0
)
