package main

// operatorRows are the long commands of someone who runs a server or chooses its policy.
func operatorRows() (rows []row) {
	const path = "Command"
	for _, command := range []string{"eval", "calibrate"} {
		rows = append(rows, measure(path, longCommand.time("Groups", command, "grouped"), "%s, 500 people in 800 groups", command).
			versus("no groups", longCommand.time("Groups", command, "together"), 0))
	}
	for _, command := range []string{"export", "import", "reseal"} {
		rows = append(rows, measure(path, longCommand.time("Maintain", command), "%s, 10,000 credentials", command))
	}
	return append(rows, measure(path, longCommand.time("Maintain", "restore"), "restore, 10,000 credentials and 200,000 events"))
}
