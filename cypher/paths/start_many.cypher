// Each start brings the walks that reached it.
UNWIND $sources AS source
WITH source.id AS id, source.walks AS walks
// Ladybug fails on some later clauses if this condition is written as a property map.
MATCH (n0:<<label>>) WHERE n0.<<id>> = id
