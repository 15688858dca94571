"""The field and the bodies on it, in metres, seconds and kilograms. The origin is the centre spot."""

SIDES = ("blue", "yellow")  # blue attacks +x
TEAM_SIZE = 3
ROBOTS = 2 * TEAM_SIZE

HALF_LENGTH, HALF_WIDTH = 0.75, 0.65
HALF_MOUTH, POCKET_DEPTH = 0.20, 0.10
AREA_DEPTH, AREA_HALF_WIDTH = 0.15, 0.35
CHAMFER = 0.07  # the legs of the triangle that is cut from each corner

ROBOT_HALF_SIDE, ROBOT_MASS = 0.0375, 0.312
WHEEL_BASE, TOP_WHEEL_SPEED, WHEEL_ACCELERATION = 0.053, 1.3, 9.81
BALL_RADIUS, BALL_MASS = 0.02135, 0.046
BALL_DECELERATION, TOP_BALL_SPEED = 0.4905, 5.0
BALL_RESTITUTION, ROBOT_RESTITUTION = 0.8, 0.2

STEP_SECONDS, SUBSTEPS = 1 / 15, 4
