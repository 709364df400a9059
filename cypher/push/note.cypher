// This also takes the node's lock, so two pushes take turns.
MERGE (note:HinkitPush {hinkit: true})
SET note = {network: $network, hinkit: true}
