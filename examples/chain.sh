#!/usr/bin/env bash
# From Amazon's clothing reviews to a translated meta-path, by way of Neo4j and DGL.
# Usage: NEO4J_PASSWORD=... examples/chain.sh FOLDER_OF_THE_DATA      (see docs/how-to/dgl.md)
set -euo pipefail
data=${1:?Name the folder that holds the amazon-clothing files}
device=$(python -c 'import torch; print("cuda" if torch.cuda.is_available() else "cpu")')

hinkit load amazon-clothing-paper --from "$data" --neo4j "${NEO4J_URI:-bolt://localhost:7687}"
hinkit mine-pairs --engine cypher --out pairs.csv
hinkit mine-pairs --recommender metapath2vec --walker dgl --device "$device"
hinkit train mt-tf --pairs pairs.csv
hinkit translate UPBPCP
