GOLDCASE ?= goldcase

# Passed through the environment, unexpanded, so that quotes and $ in a query stay as typed.
override Q := $(value Q)
export Q

.PHONY: compile nightly status verify sql

compile nightly status verify:
	@$(GOLDCASE) $@ $(ARGS)

# make sql Q="FROM lane_readiness"
sql:
	@$(GOLDCASE) sql $(ARGS) -- "$$Q"
