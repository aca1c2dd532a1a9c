"""Run the nightly job, which checks the newest exports and says what changed in the build."""
