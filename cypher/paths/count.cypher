// The walks from some nodes along a meta-path.
<<start>>
<<hops>>
RETURN collect(<<end>>.<<end_id>>) AS targets, collect(walks) AS counts
