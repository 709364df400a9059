MERGE (note:HinkitPush {hinkit: true})
SET note.name = 'hinkit push', note.network = $network
