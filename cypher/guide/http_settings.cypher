// Where the server offers the Browser.
SHOW SETTINGS YIELD name, value
WHERE name =~ 'server[.]https?[.](enabled|advertised_address)'
RETURN name, value
