MATCH (marker:HinkitNetwork)
SET marker.hinkit = true
WITH marker WHERE marker.loading = $token
SET marker += $properties
REMOVE marker.loading
RETURN true
