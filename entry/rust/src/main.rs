//! An Astorids agent. Change `fly`, then try it with `astorids check localhost:8080`.

use std::collections::HashMap;
use std::error::Error;
use std::f64::consts::TAU;
use std::net::{TcpListener, TcpStream};
use std::{env, thread};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tungstenite::Message;

const NAME: &str = "Rust starter";

#[derive(Deserialize)]
struct Params {
    width: f64,
    height: f64,
    ship_r: f64,
    bullet_speed: f64,
    bullet_life: f64,
    zone_radius: f64,
}

#[derive(Deserialize)]
struct State {
    ships: Vec<Ship>,
}

#[derive(Deserialize)]
struct Ship {
    id: u32,
    team: String,
    alive: bool,
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
    angle: f64,
    invuln: f64,
}

#[derive(Serialize)]
struct Command {
    id: u32,
    turn: f64,
    thrust: bool,
    fire: bool,
}

/// Plays one side of one match.
struct Agent {
    side: String,
    params: Params,
}

impl Agent {
    fn act(&mut self, state: &State) -> Vec<Command> {
        let living = state.ships.iter().filter(|ship| ship.alive);
        let (own, enemies): (Vec<_>, Vec<_>) = living.partition(|ship| ship.team == self.side);
        own.iter().map(|ship| self.fly(ship, &enemies)).collect()
    }

    /// Attack the nearest enemy, or hold the zone when nobody is near.
    fn fly(&self, ship: &Ship, enemies: &[&Ship]) -> Command {
        let params = &self.params;
        let gun_range = params.bullet_speed * params.bullet_life;
        let target = enemies
            .iter()
            .map(|enemy| (enemy, self.offset(ship, enemy.x, enemy.y)))
            .min_by(|(_, a), (_, b)| a.2.total_cmp(&b.2));

        let (error, far, fire) = match target {
            Some((enemy, (dx, dy, distance))) if distance < 1.6 * gun_range => {
                // Aim where it will be when the bullet gets there.
                let flight = distance / params.bullet_speed;
                let (vx, vy) = (enemy.vx - ship.vx, enemy.vy - ship.vy);
                let error = turn_toward(ship, dx + vx * flight, dy + vy * flight);
                let on_target = error.abs() * distance < 1.5 * params.ship_r;
                let fire = on_target && distance < gun_range && enemy.invuln < 0.5;
                (error, distance > 0.6 * gun_range, fire)
            }
            _ => {
                // Steer from where the ship will be in a second, so that it slows in time.
                let (x, y) = (params.width / 2.0 - ship.vx, params.height / 2.0 - ship.vy);
                let (dx, dy, distance) = self.offset(ship, x, y);
                let far = distance > params.zone_radius / 2.0;
                (turn_toward(ship, dx, dy), far, false)
            }
        };
        Command {
            id: ship.id,
            turn: 10.0 * error,
            thrust: far && error.abs() < 0.5,
            fire,
        }
    }

    /// The shortest way from a ship to a point, across the wrapping edges: dx, dy and its length.
    fn offset(&self, ship: &Ship, x: f64, y: f64) -> (f64, f64, f64) {
        let dx = wrapped(x - ship.x, self.params.width);
        let dy = wrapped(y - ship.y, self.params.height);
        (dx, dy, dx.hypot(dy))
    }
}

/// The angle from a ship's nose to a direction. Positive is clockwise on screen.
fn turn_toward(ship: &Ship, dx: f64, dy: f64) -> f64 {
    wrapped(dy.atan2(dx) - ship.angle, TAU)
}

fn wrapped(value: f64, period: f64) -> f64 {
    value - period * (value / period).round()
}

// The rest speaks the wire protocol, and needs no change.

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One connection, and the agents made through it. An agent is `None` until it is told its side.
#[derive(Default)]
struct Session {
    agents: HashMap<String, Option<Agent>>,
    made: u64,
}

impl Session {
    fn answer(&mut self, text: &str) -> Value {
        match self.perform(text) {
            Ok(result) => json!({"status": "ok", "result": result}),
            Err(error) => json!({"status": "error", "error": error.to_string()}),
        }
    }

    fn perform(&mut self, text: &str) -> Outcome<Value> {
        let request: Value = serde_json::from_str(text)?;
        let id = request["objectId"].as_str().unwrap_or_default();
        match request["requestType"].as_str() {
            Some("init") => {
                self.made += 1;
                self.agents.insert(self.made.to_string(), None);
                Ok(json!({"objectId": self.made.to_string()}))
            }
            Some("invoke") => {
                let agent = self.agents.get_mut(id).ok_or("No such agent")?;
                invoke(agent, &request["method"], &request["args"])
            }
            Some("end") => match self.agents.remove(id) {
                Some(_) => Ok(json!({"message": "Agent removed"})),
                None => Ok(json!({"message": "No such agent"})),
            },
            _ => Err(format!("Unknown requestType: {}", request["requestType"]).into()),
        }
    }
}

fn invoke(agent: &mut Option<Agent>, method: &Value, args: &Value) -> Outcome<Value> {
    match method.as_str() {
        Some("getAgentType") => Ok(json!(NAME)),
        Some("prepareToPlayAs") => {
            *agent = Some(Agent {
                side: String::deserialize(&args[0])?,
                params: Params::deserialize(&args[1])?,
            });
            Ok(json!(NAME))
        }
        Some("getAction") => {
            let agent = agent.as_mut().ok_or("prepareToPlayAs must come first")?;
            Ok(json!({"ships": agent.act(&State::deserialize(&args[0])?)}))
        }
        Some("processGameOver") => Ok(Value::Null),
        _ => Err(format!("Unknown method: {method}").into()),
    }
}

fn serve(stream: TcpStream) -> Outcome<()> {
    stream.set_nodelay(true)?; // or a small reply may be held back for longer than a step
    let mut socket = tungstenite::accept(stream)?;
    let mut session = Session::default();
    while let Ok(message) = socket.read() {
        if let Message::Text(text) = message {
            socket.send(Message::text(session.answer(&text).to_string()))?;
        }
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:8080".into());
    let listener = TcpListener::bind(address)?;
    println!("Serving on ws://{}", listener.local_addr()?);
    for stream in listener.incoming().flatten() {
        thread::spawn(|| serve(stream).map_err(|error| eprintln!("A connection failed: {error}")));
    }
    Ok(())
}
