MATCH <<name>> = (<<start>>)<<arrow>>(<<end>>:<<label>> {<<id>>: walk.<<end>>})
