"""What is the same in every bout, in metres, seconds, kilograms and radians."""

SIDES = ("blue", "orange")

STEP_SECONDS = 0.05
SUBSTEPS = 5
SUBSTEP_SECONDS = STEP_SECONDS / SUBSTEPS
MAX_STEPS = 240

RING_RADIUS = 1.0
ROBOT_RADIUS = 0.1
START_NEAREST, START_FARTHEST = 0.3 * RING_RADIUS, 0.5 * RING_RADIUS
START_JITTER = 0.3  # of each robot's bearing from the centre

GRAVITY = 9.81
MOTOR_FORCE = 12.0
TOP_TURN_RATE = 4.0
WHEEL_DRAG = 6.0
SIDEWAYS_GRIP = 0.5  # the share of a sideways slide that the tyres try to stop in one substep
AIR_DRAG = 0.1
CONTACT_STIFFNESS = 3000.0
CONTACT_DAMPING = 15.0
FULL_TURN_FRICTION = 0.9  # on a slicker floor a robot turns more slowly...
LEAST_TURN_SHARE = 0.4  # ...down to this share of its top rate
SHORTEST = 1e-9  # the least length that anything is divided by

SPEED_SCALE = 2.0
OBSERVATION_SIZE = 16
MAX_DELAY = 7

WANDER_STEPS = 10
STEERING_GAIN = 3.0
DODGER_EDGE = 0.85  # in ring radii, as observations are
DODGER_REACH = 0.5
DODGER_AIM = 0.8  # a cosine
