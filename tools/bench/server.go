package main

var firstRelease = suite{pkg: "./server", cores: 2, benchtime: "1x", runs: 1}

func serverRows() (rows []row) {
	const path, rate = "HTTP", "sign-ins/s"
	for _, scheme := range servedSchemes() {
		rows = append(rows, measure(path, endToEnd.time("SchemeSignIn", scheme), "one client, embedding to token, %s/512", scheme).
			atMost(50*millisecond).of(scheme))
	}
	for _, c := range []struct {
		what, model, store, against, peer string
		target                            float64
	}{
		{"sface, 100,000 in SQLite", "sface", "sqlite-100000", "SQLite in memory", "memory", 0.5},
		{"sface, 1,000,000 in SQLite", "sface", "sqlite-1000000", "100,000", "sqlite-100000", 0.8},
		{"sface, 100,000 in PostgreSQL", "sface", "postgres-100000", "SQLite", "sqlite-100000", 0},
		{"face-api, 10,000 in SQLite", "face-api", "sqlite-10000", "SQLite in memory", "memory", 0.5},
	} {
		rows = append(rows,
			measure(path, load.metric(rate, "Load", c.model, c.store), "64 clients, %s", c.what).
				versus(c.against, load.metric(rate, "Load", c.model, c.peer), c.target),
			measure(path, load.metric("p99-ms", "Load", c.model, c.store), "64 clients, %s, p99", c.what).atMost(50*millisecond))
	}
	durable := load.metric(rate, "Load", "sface", "sqlite-100000")
	return append(rows,
		measure(path, durable, "64 clients, durable sign-ins under the default policy").
			versus("the first release's default", firstRelease.metric(rate, "FirstRelease"), 1),
		measure(path, durable, "64 clients, sface, 100,000 in SQLite, against no store").
			versus("a Go map", load.metric(rate, "Load", "sface", "map"), 0.5))
}
