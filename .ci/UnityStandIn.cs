// Just enough of Unity for examples/unity/PosewireFeed.cs. Arguments: the service, then the character's bone names.
// Once a pose has been applied, it prints each bone's name, local position and local rotation.
using System;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) {} }
    public struct Vector3 { public float[] values; public Vector3(params float[] xyz) { values = xyz; } }
    public struct Quaternion { public float[] values; public Quaternion(params float[] xyzw) { values = xyzw; } }
    public class Transform { public string name; public Vector3 localPosition; public Quaternion localRotation; }
    public static class Debug { public static void LogWarning(string text) { Console.Error.WriteLine(text); } }

    public static class JsonUtility
    {
        public static T FromJson<T>(string json) { return new System.Web.Script.Serialization.JavaScriptSerializer().Deserialize<T>(json); }
    }

    public class MonoBehaviour
    {
        static Transform[] children;
        public T[] GetComponentsInChildren<T>() { return children.Cast<T>().ToArray(); }

        static void Main(string[] args)
        {
            children = args.Skip(1).Select(name => new Transform { name = name }).ToArray();
            var script = new PosewireFeed { service = args[0] };
            Action<string> call = name => script.GetType().GetMethod(name, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(script, null);
            call("OnEnable");
            for (; children.All(child => child.localRotation.values == null); System.Threading.Thread.Sleep(10)) call("LateUpdate");
            call("OnDisable");
            var state = children.Select(child => new { child.name, position = child.localPosition.values, rotation = child.localRotation.values });
            Console.WriteLine(new System.Web.Script.Serialization.JavaScriptSerializer().Serialize(state));
        }
    }
}
