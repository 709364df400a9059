MERGE (note:HinkitPush {hinkit: true})
SET note.network = $network
