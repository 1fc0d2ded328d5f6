"""HTML5 mota-js projects. Their events are compiled into nodes; no script is ever run."""
