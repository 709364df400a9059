MATCH had = (user:<<label>> {<<id>>: <<user>>})<<arrow>>(item:<<item_label>>)
WITH user, had, item LIMIT 8
RETURN <<columns>>
