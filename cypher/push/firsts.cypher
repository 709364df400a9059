// The first items of some users' lists, and of this user's if there is one.
MATCH (user:<<label>>)-[pick:HINKIT_RECOMMENDS {rank: 1}]->(item) WHERE pick.hinkit IS NOT NULL
WITH toStringOrNull(user.<<id>>) AS user, toStringOrNull(item.<<item_id>>) AS item, pick
WHERE user IS NOT NULL
RETURN user, item, pick {.network, .model, .path, .seed}
ORDER BY user = $user DESC, user LIMIT 1000
