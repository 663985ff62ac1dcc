"""Many frames: turntables, contact sheets, and the video files and folders that hold them."""
