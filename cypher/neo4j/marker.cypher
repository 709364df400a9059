// The one node that says which network hinkit wrote, and whether it finished.
MATCH (marker:HinkitNetwork) RETURN properties(marker)
