GOLDCASE ?= goldcase

# Passed through the environment, unexpanded, so that quotes and $ in a query stay as typed.
override Q := $(value Q)
export Q

.PHONY: compile nightly status verify sql help

compile nightly status verify:
	@$(GOLDCASE) $@ $(ARGS)

help:
	@echo 'make compile, nightly, status, verify, or sql Q="FROM lane_readiness". ARGS adds options.'

sql:
	@$(GOLDCASE) sql $(ARGS) -- "$$Q"
