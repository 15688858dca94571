# Serves an agent on port 8080. Try it as the league will: astorids match docker:. bots
FROM python:3.13-slim
# An entry has one CPU, on which more threads only slow each other down.
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1 \
    PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1

# Dependencies come first, so that a change to the agent rebuilds in seconds.
WORKDIR /platform
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    > dependencies.txt && pip install --constraint constraints.txt --requirement dependencies.txt
COPY entry/requirements.txt ./
RUN pip install --requirement requirements.txt
COPY astorids_gym astorids_gym
RUN touch README.md && pip install --no-deps . && astorids serve bots --load-only

# A game that needs more has an extra of its own name. If it has none, pip only warns.
ARG GAME=astorids
RUN test "$GAME" = astorids || pip install --constraint constraints.txt ".[$GAME]"
# Programs that JAX compiles during the build stay in the image.
ENV JAX_COMPILATION_CACHE_DIR=/var/cache/jax JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0

WORKDIR /app
COPY entry entry
ARG AGENT=entry.my_agent:MyAgent
ENV AGENT=$AGENT GAME=$GAME
# Compile now: in the league the disk is read-only. This also fails the build if the agent does not load.
RUN astorids serve "$AGENT" --game "$GAME" --load-only

EXPOSE 8080
CMD ["sh", "-c", "exec astorids serve \"$AGENT\" --game \"$GAME\" --host 0.0.0.0 --port 8080"]
