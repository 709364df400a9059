// Neo4j's own drawing of every label and relationship type in the database.
CALL db.schema.visualization()
