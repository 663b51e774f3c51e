package main

var betterAuth = suite{pkg: "./e2e/auth", cores: 2, benchtime: "200x", runs: 2}

// applicationRows are what an application's users wait for beyond the camera.
func applicationRows() []row {
	const path = "Better Auth"
	return []row{
		measure(path, betterAuth.time("Plugin", "sign-in"), "nonce and embedding to session").atMost(50 * millisecond),
		measure(path, betterAuth.time("Plugin", "session", "face"), "read a face's session").
			versus("a password's", betterAuth.time("Plugin", "session", "password"), 0.5),
		measure("Chromium", endToEnd.time("DeviceList"), "face-devices, reload and draw 500 devices"),
	}
}
