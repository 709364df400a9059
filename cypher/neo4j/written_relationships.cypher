MATCH ()-[link:<<type>>]->() WHERE link.hinkit IS NOT NULL
RETURN elementId(link)
