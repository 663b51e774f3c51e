package main

// cameraRows are what a person waits for before the camera.
func cameraRows() (rows []row) {
	const path = "Chromium"
	tracking := func(loop string) figure { return endToEndOnce.metric("frames/s", "Tracking", loop) }
	for _, peer := range []string{"face-api", "human"} {
		rows = append(rows, measure(path, tracking("faceveil"), "camera: tracking on a slow CPU, against %s", peer).versus(peer, tracking(peer), 3))
	}
	token := func(unit string) figure { return widget.metric(unit, "WidgetTurnToToken") }
	visit := func(unit string) figure { return widget.metric(unit, "Visit") }
	return append(rows,
		measure(path, tracking("faceveil"), "camera: tracking on a slow CPU, both searching each frame").versus("human", tracking("human-searching"), 0),
		measure(path, tracking("capture"), "camera: the whole liveness check on a slow CPU"),
		measure(path, endToEndOnce.metric("longest-ms", "WidgetLongestTask"), "camera: the page's longest task on a slow CPU").atMost(50*millisecond),
		measure(path, token("median-ms"), "camera: last move to token").versus("two embeddings", token("two-embeddings-ms"), 1),
		measure(path, visit("first-guidance-ms"), "first visit at 20 Mbit/s: press to guidance").atMost(2.5*second),
		measure(path, visit("first-embedder-ms"), "first visit at 20 Mbit/s: press to first embedding").atMost(6*second),
		measure(path, visit("later-guidance-ms"), "later visit, after 2 s on the page: press to guidance").atMost(500*millisecond),
		measure(path, visit("hasty-guidance-ms"), "later visit, as the page loads: press to guidance").atMost(500*millisecond),
		measure(path, visit("later-embedder-ms"), "later visit, after 2 s on the page: press to first embedding"))
}
