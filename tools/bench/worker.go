package main

func workerRows() (rows []row) {
	const path, budget, plain = "Worker", 5 * millisecond, "plain JavaScript"
	for _, policy := range [][2]string{{"sface", "sface-128"}, {"face-api", "face-api-128"}} {
		cpu := func(unit string) figure { return endToEndOnce.metric(unit, "WorkerCPU", policy[1]) }
		signIn := func(unit string) figure { return endToEndOnce.metric(unit, "WorkerSignIn", policy[1]) }
		rows = append(rows,
			measure(path, cpu("mixed-ms"), "CPU a request, %s", policy[0]).atMost(budget),
			measure(path, cpu("mixed-ms"), "CPU a request, %s, by loader", policy[0]).versus("the stock loader", cpu("stock-mixed-ms"), 2.5),
			measure(path, signIn("sign-in-ms"), "CPU a sign-in, %s", policy[0]).atMost(budget),
			measure(path, signIn("sign-in-ms"), "CPU a sign-in, %s, by language", policy[0]).versus(plain, signIn("plain-sign-in-ms"), 0))
	}
	for _, form := range []string{"standalone", "mounted", "wrangler", "mounted-wrangler"} {
		first := func(unit string) figure { return endToEndOnce.metric(unit, "WorkerFirstRequest", form) }
		rows = append(rows,
			measure(path, first("over-plain-ms"), "first request, CPU beyond plain JavaScript's, %s", form).atMost(10*millisecond),
			measure(path, first("first-ms"), "first request, CPU of its thread, %s", form).versus(plain, first("plain-first-ms"), 0),
			measure(path, first("all-threads-ms"), "first request, CPU of all threads, %s", form).versus(plain, first("plain-all-threads-ms"), 0),
			measure(path, first("start-up-ms"), "CPU of the start-up, %s", form).atMost(second))
	}
	for _, scheme := range servedSchemes()[1:] {
		rows = append(rows, measure(path, endToEndOnce.metric("sign-in-ms", "SchemeWorkerCPU", scheme), "CPU a sign-in, %s/512", scheme).
			atMost(budget).of(scheme))
	}
	memory := func(unit string) figure { return endToEndOnce.metric(unit, "WorkerMemory", "test-512") }
	return append(rows,
		measure(path, memory("most-MB"), "most memory in 10,000 requests").versus("after warm-up", memory("first-MB"), 0.8),
		measure(path, modules.metric("gzip-bytes", "Size", "worker"), "size of the module, gzip").atMost(3*megabyte))
}
